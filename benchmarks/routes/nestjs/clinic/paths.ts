export const PREFIX = process.env.PREFIX ?? "api";
export enum Area {
  Pets = "pets",
  Vets = "vets",
}
export const Routes = { visits: { root: "visits", one: ":visit" } } as const;
