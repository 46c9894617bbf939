import { openDesk } from "./desk.ts";

/** A desk with one incident, to which each file is attached with no type that would tell what it is. */
export async function deskForFiles() {
  const desk = await openDesk();
  const identifier = desk.marks.catchUp;
  let count = 0;
  const attach = (name, content) => {
    const attachment = `${++count}-${name}`;
    desk.sim.attach(identifier, {
      name: attachment,
      contentType: "application/octet-stream",
      bytes: Buffer.from(content),
    });
    return { identifier, attachment };
  };
  const call = (file, more = {}) => desk.ok("read_attachment", { ...file, ...more });
  return {
    desk,
    attach,
    call,
    read: async (name, content, more = {}) => (await call(attach(name, content), more)).data,
    refuses: (name, content, why) =>
      desk.fails("invalid_input", "read_attachment", attach(name, content), why),
    async allPages(file, more = {}) {
      const pages = [];
      for (let offset = 0; offset !== null; offset = pages.at(-1).next_offset)
        pages.push((await call(file, { ...more, offset })).data);
      return pages;
    },
  };
}
