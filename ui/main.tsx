import { render } from "preact";
import { List } from "./board/list.tsx";
import { Queue } from "./board/queue.tsx";
import { connect } from "./bridge.ts";
import { Card } from "./card/card.tsx";
import { Count } from "./charts/count.tsx";
import { mayTakeFocus, reveal } from "./focus.ts";
import { Empty, Title } from "./parts/frame.tsx";
import { NoticeBox } from "./parts/notices.tsx";
import { Ticket, Tickets } from "./requester/tickets.tsx";
import { begin } from "./state/navigation.ts";
import { isList } from "./state/screens.ts";
import { changed, current, failureNotice, onChange, state } from "./state/state.ts";
import { commonWords } from "./words.ts";

/** How often times left are worked out again. */
const TICK_MS = 5000;

function Page() {
  const screen = current();
  const isRequester = screen?.answer.meta.isRequester;
  if (screen && isList(screen))
    return isRequester ? <Tickets screen={screen} /> : <List key={screen.serial} screen={screen} />;
  if (screen?.kind === "queue") return <Queue key={screen.serial} screen={screen} />;
  if (screen?.kind === "count") return <Count key={screen.serial} screen={screen} />;
  if (screen)
    return isRequester ? (
      <Ticket key={screen.serial} screen={screen} />
    ) : (
      <Card key={screen.serial} screen={screen} />
    );
  if (!state.noResult)
    return (
      <p class="muted" role="status">
        {commonWords().loading}
      </p>
    );
  const { failure } = state.noResult;
  return (
    <>
      <Title>{commonWords().noResult}</Title>
      {failure ? <NoticeBox notice={failureNotice(failure)} /> : <Empty>{commonWords().cancelled}</Empty>}
    </>
  );
}

const main = document.querySelector("main") as HTMLElement;

onChange((ids) => {
  const mayReveal = mayTakeFocus();
  main.ariaBusy = String(state.pending.size > 0);
  const hadFocus = main.contains(document.activeElement);
  render(<Page />, main);
  if (mayReveal) reveal(ids);
  // The control that had the focus is gone, and the keyboard needs a place to go on from.
  if (hadFocus && document.hasFocus() && !main.contains(document.activeElement))
    document.getElementById("title")?.focus({ preventScroll: true });
});
setInterval(changed, TICK_MS);

await connect({
  onAnswer: begin,
  onNoAnswer(failure) {
    Object.assign(state, { screens: [], noResult: { failure } });
    changed();
  },
  onContext: changed,
});
