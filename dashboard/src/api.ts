/** Questions to the server. Each is asked again when the project's files are rewritten. */

import { createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import type { Answers } from "./answers";
import { t } from "./words";

const POLL_MS = 1000;
const LONGEST_ADDRESS = 8000;

// A token in the address lasts as long as its tab. One that was typed in serves every tab.
const given = new URLSearchParams(location.search).get("token");
if (given !== null) sessionStorage.token = given;
const token: string = sessionStorage.token ?? localStorage.token ?? "";

export const hasToken = token !== "";

class Refusal extends Error {}

/** Load the page again with this token. */
export function signIn(typed: string): void {
  localStorage.token = typed.trim();
  delete sessionStorage.token;
  history.replaceState(null, "", location.pathname + location.hash);
  location.reload();
}

type Parameters = Record<string, string | number | string[] | undefined>;

export interface Asked<T> {
  answer?: T;
  error?: string;
  /** The question that this answers. It is the previous one while `isPending`. */
  question: string;
  isPending: boolean;
}

export const Version = createContext("");

function questionOf(name: keyof Answers, parameters: Parameters): string {
  const pairs = Object.entries(parameters).flatMap(([key, value]) =>
    [value ?? []].flat().map((each) => [key, String(each)]),
  );
  const path = name === "source" ? "file-content.json" : `api/${name}`;
  return `${path}?${new URLSearchParams(pairs)}`;
}

async function ask<T>(question: string, signal?: AbortSignal): Promise<T> {
  const [path, query] = question.split("?");
  const signed = `${path}?token=${encodeURIComponent(token)}`;
  const sent =
    question.length > LONGEST_ADDRESS
      ? fetch(signed, { signal, method: "POST", body: query })
      : fetch(`${signed}&${query}`, { signal });
  const response = await sent.catch(() =>
    Promise.reject(new Error(t("The server does not answer. Start it again."))),
  );
  if (response.status === 413 && path.startsWith("api/")) throw new Error(t("That is too long."));
  const body = await response.json();
  if (!response.ok) throw new (response.status === 403 ? Refusal : Error)(body.error);
  return body;
}

/** With null for its parameters, nothing is asked. */
export function useAnswer<N extends keyof Answers>(
  name: N,
  parameters: Parameters | null = {},
): Asked<Answers[N]> {
  const version = useContext(Version);
  const question = parameters ? questionOf(name, parameters) : "";
  const [last, setLast] = useState<Omit<Asked<Answers[N]>, "isPending">>({ question: "" });
  useLayoutEffect(() => {
    if (!question) return setLast({ question });
    const stop = new AbortController();
    ask<Answers[N]>(question, stop.signal).then(
      (answer) => stop.signal.aborted || setLast({ question, answer }),
      (error: Error) => stop.signal.aborted || setLast({ question, error: error.message }),
    );
    return () => stop.abort();
  }, [question, version]);
  return question
    ? { ...last, isPending: last.question !== question }
    : { question, isPending: false };
}

/** The state of the project's files, and why it is not known, if it is not. */
export function useVersion(): { version?: string; error?: string; isRefused: boolean } {
  const [version, setVersion] = useState<string>();
  const [error, setError] = useState<Error>();
  useLayoutEffect(() => {
    let timer = 0;
    const poll = () =>
      ask<string>(questionOf("version", {}))
        .then((now) => (setVersion(now), setError(undefined)))
        .catch(setError)
        .finally(() => (timer = setTimeout(poll, POLL_MS)));
    poll();
    return () => clearTimeout(timer);
  }, []);
  return { version, error: error?.message, isRefused: error instanceof Refusal };
}
