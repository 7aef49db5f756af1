import { All, Controller, Delete, DynamicModule, Get, Module, Post } from "@nestjs/common";
import { VERSION_NEUTRAL } from "@nestjs/common";

@Controller({ path: "status", version: VERSION_NEUTRAL })
export class StatusController {
  @Get() up() {}
  @Get("disk") disk() {}
  @Post("disk") clean() {}
}

@Controller()
class StaffController {
  @Get("/staff/") list() {}
  @All("echo") echo() {}
}

@Controller({ path: "bills", version: ["1", "2"] })
class BillsController {
  @Get() list() {}
  @Delete(":id") waive() {}
}

@Module({ controllers: [StaffController] })
export class AdminModule {}

@Module({})
export class BillsModule {
  static register(): DynamicModule {
    return { module: BillsModule, controllers: [BillsController] };
  }
}
