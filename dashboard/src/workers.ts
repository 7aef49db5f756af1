/** Calls to a function that runs in a worker, so that the page stays responsive. */

import { useLayoutEffect, useState } from "preact/hooks";

/** In the worker. */
export function serve<I, O>(job: (input: I) => O): void {
  onmessage = ({ data, ports: [reply] }: MessageEvent<I>) => {
    try {
      reply.postMessage({ output: job(data) });
    } catch (error) {
      reply.postMessage({ error: String(error) });
    }
  };
}

/** The last job to finish, with the subject that it was for. Give a memoised subject. */
export function useWorker<S, O>(
  worker: Worker,
  subject: S | undefined,
  inputOf: (subject: S) => unknown,
) {
  const [done, setDone] = useState<{ subject: S; output?: O; error?: string }>();
  useLayoutEffect(() => {
    if (subject === undefined) return;
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => setDone({ subject, ...data });
    worker.postMessage(inputOf(subject), [port2]);
    return () => port1.close();
  }, [subject]);
  return done;
}
