#!/usr/bin/env bash
# Installs the assistants and the MCP Inspector, then runs their tests where the only network is loopback. Linux only.
# Arguments go to the test runner, as in: npm run test:hosts -- --test-name-pattern=Codex
set -euo pipefail
cd "$(dirname "$0")/.."

PATH="$PATH:/usr/sbin:/sbin"
if ! unshare --net --map-root-user ip link set lo up; then
  echo "The assistants run only in a network namespace. That needs Linux, unshare, ip, and user namespaces." >&2
  exit 1
fi

hosts="$PWD/node_modules/.cache/hosts"
mkdir -p "$hosts"
echo '{}' >"$hosts/package.json"
npm install --prefix "$hosts" --ignore-scripts --no-audit --no-fund --loglevel=error --prefer-offline \
  @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
  @modelcontextprotocol/inspector@2.12.0

isolated() {
  env -i PATH="$(dirname "$(command -v node)"):/usr/bin:/bin:/usr/sbin:/sbin" HOSTS_FOLDER="$hosts" \
    NODE_22="${NODE_22:-}" NO_SKIPS="${NO_SKIPS:-}" \
    unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

# Claude Code's install script, held back above, only puts the binary for this platform in place.
isolated node "$hosts/node_modules/@anthropic-ai/claude-code/install.cjs"
isolated node scripts/test.mjs "$@" test/hosts/{hosts,inspector}.ts
