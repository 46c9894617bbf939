/** The build copies the file beside the worker, and turns such an import into its path from the importing chunk. */
declare module "*.wasm" {
  const path: string;
  export default path;
}

declare module "@cornerstonejs/codec-libjpeg-turbo-8bit/wasm" {
  const path: string;
  export default path;
}

/** The package has no types of its own. */
declare module "@cornerstonejs/codec-libjpeg-turbo-8bit/wasmjs" {
  interface Frame {
    width: number;
    height: number;
    bitsPerSample: number;
    componentCount: number;
    isSigned: boolean;
  }
  class JPEGDecoder {
    getEncodedBuffer(length: number): Uint8Array;
    /** A copy, which outlives the decoder. */
    getDecodedBuffer(): Uint8ClampedArray;
    getFrameInfo(): Frame;
    decode(): void;
    delete(): void;
  }
  class JPEGEncoder {
    getDecodedBuffer(frame: Frame): Uint8Array;
    getEncodedBuffer(): Uint8Array;
    setQuality(quality: number): void;
    setProgressive(isProgressive: 0 | 1): void;
    setSubSampling(kind: number): void;
    encode(): void;
    delete(): void;
  }
  export default function load(options: {
    wasmBinary: Uint8Array;
  }): Promise<{ JPEGDecoder: typeof JPEGDecoder; JPEGEncoder: typeof JPEGEncoder }>;
}
