// What commands print. Escape sequences in a name or a message from the instance could take over a terminal.
import { Output } from "./output.ts";

export const print = (text: string) => console.log(new Output().composed(text));

export const printToStderr = (text: string) => console.error(new Output().composed(text));
