// Turning, cropping and shrinking an image with few copies of its pixels. Photon's own resizing takes several
// times as long, and each of its steps copies the whole image.

export interface Size {
  width: number;
  height: number;
}

/** A view of RGBA pixels: the one at (x, y) is `pixels[origin + x * stepX + y * stepY]`. */
export interface Raster extends Size {
  pixels: Uint32Array;
  origin: number;
  stepX: number;
  stepY: number;
}

/** EXIF orientations 5 to 8 swap the axes; 2, 3, 6 and 7 then mirror x; 3, 4, 7 and 8 mirror y. */
export function upright(rgba: Uint8Array | Uint8ClampedArray, stored: Size, orientation = 1): Raster {
  const isSwapped = [5, 6, 7, 8].includes(orientation);
  const [width, height] = isSwapped ? [stored.height, stored.width] : [stored.width, stored.height];
  const [across, down] = isSwapped ? [stored.width, 1] : [1, stored.width];
  const stepX = [2, 3, 6, 7].includes(orientation) ? -across : across;
  const stepY = [3, 4, 7, 8].includes(orientation) ? -down : down;
  const origin = Math.max(0, -stepX * (width - 1)) + Math.max(0, -stepY * (height - 1));
  const pixels = new Uint32Array(rgba.buffer, rgba.byteOffset, width * height);
  return { pixels, width, height, origin, stepX, stepY };
}

export const cropped = (raster: Raster, { x, y, ...size }: Size & { x: number; y: number }): Raster => ({
  ...raster,
  ...size,
  origin: raster.origin + x * raster.stepX + y * raster.stepY,
});

/**
 * For each new pixel along one axis: how many source pixels it covers, and then the offset of each and its share
 * of 256. From 3 pixels to 2 that is `2, 0, 171, 1, 85` and `2, 1, 85, 2, 171`.
 */
function planOf(from: number, to: number, step: number): Int32Array {
  const ratio = from / to;
  const plan: number[] = [];
  for (let index = 0; index < to; index++) {
    const [first, end] = [Math.floor(index * ratio), Math.min(from, Math.ceil((index + 1) * ratio))];
    const upTo = (edge: number) => Math.round(256 * Math.min(1, Math.max(0, edge / ratio - index)));
    plan.push(end - first);
    for (let source = first; source < end; source++)
      plan.push(source * step, upTo(source + 1) - upTo(source));
  }
  return Int32Array.from(plan);
}

/** Every other byte of a pixel. Two channels are weighted at once, each in 16 bits of one integer. */
const TWO_CHANNELS = 0x00ff00ff;
const HALF = 0x00800080;

/** Shrinks the row or column that begins at `start` into `line`. */
function shrinkLine(pixels: Uint32Array, start: number, plan: Int32Array, line: Uint32Array) {
  for (let x = 0, at = 0; x < line.length; x++) {
    let even = HALF;
    let odd = HALF;
    for (let left = plan[at++] as number; left > 0; left--) {
      const pixel = (pixels[start + (plan[at++] as number)] as number) | 0;
      const share = plan[at++] as number;
      even = (even + Math.imul(pixel & TWO_CHANNELS, share)) | 0;
      odd = (odd + Math.imul((pixel >>> 8) & TWO_CHANNELS, share)) | 0;
    }
    line[x] = ((even >>> 8) & TWO_CHANNELS) | (odd & ~TWO_CHANNELS);
  }
}

/** RGBA bytes, in which each pixel is the average of the area that it covers. */
export function shrunk({ pixels, origin, stepX, stepY, ...from }: Raster, to: Size): Uint8Array {
  const narrowed = new Uint32Array(to.width * from.height);
  const across = planOf(from.width, to.width, stepX);
  for (let y = 0; y < from.height; y++)
    shrinkLine(pixels, origin + y * stepY, across, narrowed.subarray(y * to.width, (y + 1) * to.width));
  const result = new Uint32Array(to.width * to.height);
  const [down, column] = [planOf(from.height, to.height, to.width), new Uint32Array(to.height)];
  for (let x = 0; x < to.width; x++) {
    shrinkLine(narrowed, x, down, column);
    for (let y = 0; y < to.height; y++) result[y * to.width + x] = column[y] as number;
  }
  return new Uint8Array(result.buffer);
}

/** JPEG has no transparency, and would show it as black. */
export function putOnWhite(rgba: Uint8Array) {
  for (let pixel = 0; pixel < rgba.length; pixel += 4) {
    const opacity = (rgba[pixel + 3] as number) / 255;
    if (opacity === 1) continue;
    for (let at = pixel; at < pixel + 3; at++) rgba[at] = 255 - (255 - (rgba[at] as number)) * opacity;
  }
}
