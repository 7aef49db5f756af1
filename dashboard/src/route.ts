/** All that decides what is shown is in the address, so every view has one and Back works. */

import { useEffect, useState } from "preact/hooks";

export interface Route {
  view?: string;
  /** The place, domain or conversation that is open. */
  at?: string;
  /** A step of the tour, or a flow or step of a domain. */
  step?: string;
  /** The ends of the chosen arrow, or of a path. */
  from?: string;
  to?: string;
  /** A file whose source covers the drawing, and what to mark in it: lines, or a node's id. */
  file?: string;
  lines?: string;
  /** The id of a name that was clicked in the source. */
  name?: string;
  /** What is searched for. */
  text?: string;
  allArrows?: string;
  hide?: string;
  changes?: string;
  overlay?: string;
}

export function currentRoute(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function addressOf(route: Route): string {
  const pairs = Object.entries(route).filter(([, value]) => value);
  return `#${new URLSearchParams(pairs)}`.replace(/%3A|%2F|%2C/g, decodeURIComponent);
}

/** Another view, with the same filters and overlay. */
export function linkTo(route: Route): string {
  const { hide, changes, overlay } = currentRoute();
  return addressOf({ ...route, hide, changes, overlay });
}

/** This view, with something altered. */
export function linkWith(altered: Route): string {
  return addressOf({ ...currentRoute(), ...altered });
}

export function go(address: string): void {
  location.hash = address;
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = () => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
