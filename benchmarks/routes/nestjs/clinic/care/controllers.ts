import * as nest from "@nestjs/common";
import { Controller, Get as Read, Patch, Version } from "@nestjs/common";
import { Area, Routes } from "../paths";
import { Action, Listing } from "./base";

@Controller(Area.Pets)
export class PetsController extends Listing {
  @Version("2") @Read(["search", "find"]) search() {}
  @Action(":id/weigh") weigh() {}
}

@Controller([Area.Vets, "doctors"])
export class VetsController extends Listing {}

@nest.Controller(`${Area.Pets}/:pet/${Routes.visits.root}`)
export class VisitsController {
  @nest.Post() book() {}
  @Patch(Routes.visits.one) move() {}
}
