import type { Check } from "../codec/fit.ts";
import { Decision, replyStep, standsAlone } from "../decision.ts";
import { Effect, Notice, Status, type Frame } from "./abi.ts";
import type { Entry } from "./tables.ts";
import { cannotWait } from "./title.ts";

const noticeTypes = ["", "an Answer", "an Ended", "a ChildFailed"];

/** Turns what a decider returned into its result. */
export function resultOf(decision: unknown, commands: Map<string, Entry>, checkReply: Check): Frame {
  if (!(decision instanceof Decision)) {
    if (decision instanceof Promise) throw new TypeError(`the decider returned a promise, but ${cannotWait}`);
    throw new TypeError("the decider returned no decision; return one that starts with emit, reply, accept, reject or stash");
  }
  const effects: Frame[] = [];
  let reply = "";
  let answers = 0;
  for (let d: Decision = decision; d.step; d = d.earlier) {
    const step = d.step;
    if (!d.earlier) {
      if (d !== decision) throw new TypeError(standsAlone);
      return step;
    }
    switch (step[0]) {
      case replyStep:
        reply = checkReply(step[2], step[1] as string);
        answers++;
        continue;
      case Effect.Emit:
        break;
      case Effect.StartTimer:
        checkComesBack(commands, step[2] as string, Notice.None);
        break;
      case Effect.DeferReply:
        answers++;
        break;
      case Effect.Ask:
        checkComesBack(commands, step[6] as string, Notice.Answer);
        break;
      case Effect.Fetch:
        checkComesBack(commands, step[5] as string, Notice.Answer);
        break;
      case Effect.Watch:
        checkComesBack(commands, step[3] as string, Notice.Ended);
        break;
      case Effect.Spawn:
        if (step[3]) checkComesBack(commands, step[3] as string, Notice.ChildFailed);
    }
    effects.push(step);
  }
  if (answers > 1) throw new TypeError("a decision may have one reply or one deferReply, and this has more; remove the others");
  return [Status.Ok, reply, effects.reverse()];
}

/** The host knows this actor's commands, but not which of them are callbacks. */
function checkComesBack(commands: Map<string, Entry>, name: string, notice: Notice): void {
  const entry = commands.get(name);
  if (!entry) throw new TypeError(`command "${name}" would come back to no handler; add one to decide`);
  if ((entry.news?.notice ?? Notice.None) === notice) return;
  if (notice === Notice.None)
    throw new TypeError(`${entry.title} is a callback, so a timer cannot deliver it; use another command`);
  throw new TypeError(
    `${entry.title} is not this effect's callback; give it ${noticeTypes[notice] ?? ""} field, or the callback option`,
  );
}
