import photonWasm from "@cf-wasm/photon/photon.wasm";
import turboWasm from "@cornerstonejs/codec-libjpeg-turbo-8bit/wasm";
import loadTurbo from "@cornerstonejs/codec-libjpeg-turbo-8bit/wasmjs";
import { PNG } from "pngjs";
import type { ImageHeader, Picture } from "../job.ts";
import { MAX_IMAGE_BYTES, MAX_SIDE } from "../limits.ts";
import { cropped, type Pixels, putOnWhite, type Raster, type Size, shrunk, upright } from "./raster.ts";
import { wasmBytes } from "./wasm.ts";

/** Beyond this ratio of sides, scaling the whole would make its text too small. A phone's screen is within it. */
const MAX_ASPECT = 2.5;
/** A line of text that one part cuts is whole in the next. */
const OVERLAP = 100;
const JPEG_QUALITY = 80;
/** libjpeg-turbo's number for 4:2:0, which keeps colour at half the resolution, as cameras do. */
const HALF_COLOUR = 2;
const NO_COLOUR = 3;
/** These suit text. With Photon's fixed settings, a dense screenshot is too large for PNG. */
const PNG_OPTIONS = { deflateLevel: 6, deflateStrategy: 0, filterType: 2 };

// biome-ignore lint/suspicious/noControlCharactersInRegex: a JPEG's frame header, whose length of 20 means four colours.
const FOUR_COLOUR_FRAME = /\xff[\xc0-\xc2]\x00\x14\x08/;

const { JPEGDecoder, JPEGEncoder } = await loadTurbo({ wasmBinary: wasmBytes(turboWasm) });

/** libjpeg-turbo gives up on CMYK, and on a file with any flaw, however harmless. */
function decodePhoto(bytes: Buffer): Pixels | "cmyk" | "flawed" {
  const decoder = new JPEGDecoder();
  try {
    decoder.getEncodedBuffer(bytes.length).set(bytes);
    decoder.decode();
    const { width, height, componentCount } = decoder.getFrameInfo();
    return { width, height, channels: componentCount, data: decoder.getDecodedBuffer() };
  } catch {
    return FOUR_COLOUR_FRAME.test(bytes.toString("latin1")) ? "cmyk" : "flawed";
  } finally {
    decoder.delete();
  }
}

/** Photon reads every format, but JPEG and PNG can be huge, and its decoding of them takes more time or memory. */
async function decode(bytes: Buffer, mimeType: string): Promise<Pixels & { isFlawed?: boolean }> {
  if (mimeType === "image/png") return { ...PNG.sync.read(bytes), channels: 4 };
  const photo = mimeType === "image/jpeg" && decodePhoto(bytes);
  if (typeof photo === "object") return photo;
  const { initPhoton, PhotonImage } = await import("@cf-wasm/photon/others");
  await initPhoton({ module_or_path: wasmBytes(photonWasm) });
  const image = PhotonImage.new_from_byteslice(bytes);
  const size = { width: image.get_width(), height: image.get_height() };
  return { ...size, channels: 4, data: image.get_raw_pixels(), isFlawed: photo === "flawed" };
}

/** Example: 1280 × 9000 has five parts, which start at 0, 1900, 3800, 5700 and 7600. */
function areaOfPart({ width, height }: Size, part: number) {
  const [short, long] = [Math.min(width, height), Math.max(width, height)];
  const span = long > short * MAX_ASPECT ? Math.max(MAX_SIDE, short) : long;
  const parts = long > span ? Math.ceil((long - OVERLAP) / (span - OVERLAP)) : 1;
  const start = (Math.min(part, parts) - 1) * (span - OVERLAP);
  const length = Math.min(span, long - start);
  const area =
    height > width ? { x: 0, y: start, width, height: length } : { x: start, y: 0, width: length, height };
  return { parts, area };
}

function encodeJpeg({ data, channels, ...size }: Pixels): Uint8Array {
  const encoder = new JPEGEncoder();
  const componentCount = Math.min(channels, 3);
  const input = encoder.getDecodedBuffer({ ...size, bitsPerSample: 8, componentCount, isSigned: false });
  if (channels === 4) putOnWhite(data, input);
  else input.set(data);
  encoder.setQuality(JPEG_QUALITY);
  encoder.setProgressive(0);
  encoder.setSubSampling(channels === 1 ? NO_COLOUR : HALF_COLOUR);
  encoder.encode();
  const jpeg = encoder.getEncodedBuffer().slice();
  encoder.delete();
  return jpeg;
}

/** Shrinks until the file is small enough. PNG keeps a screenshot's text sharp, so it is tried first. */
function encode(
  raster: Raster,
  triesPng: boolean,
  factor: number,
): Size & Pick<Picture, "bytes" | "mimeType"> {
  const scaled = (side: number) => Math.max(1, Math.round(side * factor));
  const size = { width: scaled(raster.width), height: scaled(raster.height) };
  const pixels = shrunk(raster, size);
  const png =
    triesPng && PNG.sync.write({ ...size, data: Buffer.from(pixels.data.buffer) } as PNG, PNG_OPTIONS);
  if (png && png.length <= MAX_IMAGE_BYTES) return { ...size, bytes: png, mimeType: "image/png" };
  const jpeg = encodeJpeg(pixels);
  if (jpeg.length <= MAX_IMAGE_BYTES) return { ...size, bytes: jpeg, mimeType: "image/jpeg" };
  return encode(raster, false, factor * 0.95 * Math.sqrt(MAX_IMAGE_BYTES / jpeg.length));
}

export async function scaleImage(bytes: Buffer, header: ImageHeader, part: number): Promise<Picture> {
  const { isFlawed, ...stored } = await decode(bytes, header.mimeType);
  const whole = upright(stored, header.orientation);
  const { parts, area } = areaOfPart(whole, part);
  const factor = Math.min(1, MAX_SIDE / Math.max(area.width, area.height));
  const { width, height, ...file } = encode(cropped(whole, area), header.mimeType !== "image/jpeg", factor);
  const piece = parts > 1 ? `; this part starts at x ${area.x}, y ${area.y} and` : ", and";
  const warnings = [
    `The image is ${whole.width} × ${whole.height} pixels${piece} is shown at ${width} × ${height}.`,
  ];
  if (isFlawed) warnings.push("The file has a flaw, so part of the image may be blank or wrong.");
  if (header.mimeType === "image/gif") warnings.push("If the image is animated, this is its first frame.");
  return { kind: "image", ...file, parts, warnings };
}
