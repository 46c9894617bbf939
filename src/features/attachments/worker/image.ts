import photonWasm from "@cf-wasm/photon/photon.wasm";
import turboWasm from "@cornerstonejs/codec-libjpeg-turbo-8bit/wasm";
import loadTurbo from "@cornerstonejs/codec-libjpeg-turbo-8bit/wasmjs";
import jpegWasm from "@jsquash/jpeg/codec/dec/mozjpeg_dec.wasm";
import decodeJpeg, { init as initJpeg } from "@jsquash/jpeg/decode.js";
import { PNG } from "pngjs";
import { type ImageHeader, MAX_IMAGE_BYTES, MAX_SIDE } from "../image-fit.ts";
import type { Picture } from "../job.ts";
import { damaged } from "../limits.ts";
import { cropped, putOnWhite, type Raster, type Size, shrunk, upright } from "./raster.ts";
import { wasmBytes } from "./wasm.ts";

/** Beyond this ratio of sides, scaling the whole would make its text too small. A phone's screen is within it. */
const MAX_ASPECT = 2.5;
/** A line of text that one part cuts is whole in the next. */
const OVERLAP = 100;
const JPEG_QUALITY = 80;
/** libjpeg-turbo's number for 4:2:0, which keeps colour at half the resolution, as cameras do. */
const HALF_COLOUR = 2;
/** These suit text. With Photon's fixed settings, a dense screenshot is too large for PNG. */
const PNG_OPTIONS = { deflateLevel: 6, deflateStrategy: 0, filterType: 2 };

const { JPEGEncoder } = await loadTurbo({ wasmBinary: wasmBytes(turboWasm) });

/** Undefined for CMYK, which only Photon reads. */
async function decodePhoto(bytes: Buffer) {
  let isCutOff = false;
  // It fills the missing end of a file with grey, and only prints a warning.
  await initJpeg({
    wasmBinary: wasmBytes(jpegWasm),
    printErr: (line: string) => (isCutOff ||= /premature end/i.test(line)),
  });
  const photo = await decodeJpeg(new Uint8Array(bytes).buffer).catch(() => undefined);
  if (isCutOff) throw damaged();
  return photo;
}

/** Photon reads every format, but JPEG and PNG can be huge, and its decoding of them takes more time or memory. */
async function decode(bytes: Buffer, { mimeType, orientation }: ImageHeader): Promise<Raster> {
  const decoded =
    (mimeType === "image/jpeg" && (await decodePhoto(bytes))) ||
    (mimeType === "image/png" && PNG.sync.read(bytes));
  if (decoded) return upright(decoded.data, decoded, orientation);
  const { initPhoton, PhotonImage } = await import("@cf-wasm/photon/others");
  await initPhoton({ module_or_path: wasmBytes(photonWasm) });
  const image = PhotonImage.new_from_byteslice(bytes);
  return upright(
    image.get_raw_pixels(),
    { width: image.get_width(), height: image.get_height() },
    orientation,
  );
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

function encodeJpeg(rgba: Uint8Array, size: Size): Uint8Array {
  const encoder = new JPEGEncoder();
  putOnWhite(
    rgba,
    encoder.getDecodedBuffer({ ...size, bitsPerSample: 8, componentCount: 3, isSigned: false }),
  );
  encoder.setQuality(JPEG_QUALITY);
  encoder.setProgressive(0);
  encoder.setSubSampling(HALF_COLOUR);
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
  const rgba = shrunk(raster, size);
  const png = triesPng && PNG.sync.write({ ...size, data: Buffer.from(rgba.buffer) } as PNG, PNG_OPTIONS);
  if (png && png.length <= MAX_IMAGE_BYTES) return { ...size, bytes: png, mimeType: "image/png" };
  const jpeg = encodeJpeg(rgba, size);
  if (jpeg.length <= MAX_IMAGE_BYTES) return { ...size, bytes: jpeg, mimeType: "image/jpeg" };
  return encode(raster, false, factor * 0.95 * Math.sqrt(MAX_IMAGE_BYTES / jpeg.length));
}

export async function scaleImage(bytes: Buffer, header: ImageHeader, part: number): Promise<Picture> {
  const whole = await decode(bytes, header);
  const { parts, area } = areaOfPart(whole, part);
  const factor = Math.min(1, MAX_SIDE / Math.max(area.width, area.height));
  const { width, height, ...file } = encode(cropped(whole, area), header.mimeType !== "image/jpeg", factor);
  const piece = parts > 1 ? `; this part starts at x ${area.x}, y ${area.y} and` : ", and";
  const warnings = [
    `The image is ${whole.width} × ${whole.height} pixels${piece} is shown at ${width} × ${height}.`,
  ];
  if (header.mimeType === "image/gif") warnings.push("If the image is animated, this is its first frame.");
  return { kind: "image", ...file, parts, warnings };
}
