FROM node:22-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts && npm run build

FROM node:22-slim
WORKDIR /app
COPY --from=build /app/dist dist
COPY --from=build /app/package.json /app/LICENSE ./
USER node
EXPOSE 8080
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8080/healthz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
CMD ["node", "dist/cli.js", "serve", "--host", "0.0.0.0", "--port", "8080"]
