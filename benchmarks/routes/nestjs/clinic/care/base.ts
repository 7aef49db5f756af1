import { applyDecorators, Get, HttpCode, Post } from "@nestjs/common";

export abstract class Listing {
  @Get() list() {}
  @Get(":id") one() {}
}

export const Action = (path: string) => applyDecorators(Post(path), HttpCode(200));
