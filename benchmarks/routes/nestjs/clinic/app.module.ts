import { forwardRef, Module } from "@nestjs/common";
import { RouterModule } from "@nestjs/core";
import { AdminModule, BillsModule, StatusController } from "./admin";
import * as care from "./care";

const features = [forwardRef(() => care.CareModule), BillsModule.register()];

@Module({
  imports: [
    ...features,
    AdminModule,
    RouterModule.register([
      { path: "admin", module: AdminModule, children: [{ path: "money", module: BillsModule }] },
    ]),
  ],
  controllers: [StatusController],
})
export class AppModule {}
