import { fileTypeFromBuffer } from "file-type";
import { imageSize } from "image-size";
import type { Picture } from "./job.ts";
import { damaged, LIMITS, MAX_IMAGE_BYTES, MAX_SIDE, pastLimit, Unreadable } from "./limits.ts";

/** Reads the header alone, so that an image with too many pixels is refused before any is decoded. */
export async function inspectImage(bytes: Buffer) {
  const mimeType = (await fileTypeFromBuffer(bytes))?.mime.replace("apng", "png") ?? "";
  if (!/^image\/(png|jpeg|gif|webp|bmp)$/.test(mimeType))
    throw new Unreadable("is not really a PNG, JPEG, GIF or WebP image");
  const { width, height, orientation = 1 } = sizeOf(bytes);
  assertWithinLimit(width, height);
  // A model may be given the pixels without the EXIF data, so a photo that lies on its side is turned here.
  const fits =
    mimeType !== "image/bmp" &&
    orientation <= 1 &&
    bytes.length <= MAX_IMAGE_BYTES &&
    Math.max(width, height) <= MAX_SIDE;
  const unchanged: Picture | undefined = fits ? { kind: "image", bytes, mimeType, warnings: [] } : undefined;
  return { header: { mimeType, orientation }, unchanged };
}

function assertWithinLimit(width: number, height: number) {
  if (width * height > LIMITS.pixels)
    throw pastLimit(`${LIMITS.pixels / 1e6} million pixels, at ${width} × ${height}`);
}

/** Refuses before the rest is downloaded. A photo's size can lie past the head, and is then checked later. */
export function assertHeadWithinLimit(head: Buffer) {
  try {
    const { width, height } = imageSize(head);
    assertWithinLimit(width, height);
  } catch (error) {
    if (error instanceof Unreadable) throw error;
  }
}

function sizeOf(bytes: Buffer) {
  try {
    return imageSize(bytes);
  } catch {
    throw damaged();
  }
}
