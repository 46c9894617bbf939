/** The build copies the file beside the worker, and turns such an import into its path from the importing chunk. */
declare module "*.wasm" {
  const path: string;
  export default path;
}
