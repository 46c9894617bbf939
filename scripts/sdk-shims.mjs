// Stands in for the SDK's Node shims in the bundle. Its lighter validator checks approvals just as well,
// and the default one costs start-up time.
export { default as process } from "node:process";
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
