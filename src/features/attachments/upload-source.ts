import { constants } from "node:fs";
import { open, realpath } from "node:fs/promises";
import { Failure, invalid } from "../../core/failure.ts";
import { quoted } from "../../core/words.ts";
import { refusedByPolicy } from "../../policy/policy.ts";
import { isInside, realLocation, resolveTypedPath } from "./upload-path.ts";

const MAX_UPLOAD_BYTES = 50 * 1024 * 1024;

/** A file whose real location, after every link, is inside the upload folder. */
export async function readUpload(uploadDir: string | undefined, path: string): Promise<Buffer> {
  if (!uploadDir)
    throw refusedByPolicy(
      "No file may be uploaded from disk, as SERVICENOW_UPLOAD_DIR is not set or this is a team server; `text` and `base64` still work.",
    );
  const folder = await realpath(uploadDir).catch((error) => {
    throw new Failure("config", `SERVICENOW_UPLOAD_DIR cannot be opened: ${error.code}.`);
  });
  const named = await resolveTypedPath(folder, path);
  const real = await realLocation(named);
  // Checked first, so that no error reveals whether a file exists outside the folder.
  if (!isInside(folder, real ?? named))
    throw refusedByPolicy(`${quoted(path)} is outside SERVICENOW_UPLOAD_DIR.`);
  const file =
    real &&
    (await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
      () => undefined,
    ));
  if (!file)
    throw new Failure("not_found", `There is no readable file ${quoted(path)} in SERVICENOW_UPLOAD_DIR.`);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw invalid(`${quoted(path)} is not a plain file.`);
    if (stats.size > MAX_UPLOAD_BYTES)
      throw invalid(`${quoted(path)} has ${stats.size} bytes; the limit is 50 MB.`);
    return await file.readFile();
  } finally {
    await file.close();
  }
}
