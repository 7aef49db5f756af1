import { INestApplication, RequestMethod, VersioningType } from "@nestjs/common";
import { NestFactory } from "@nestjs/core";
import { AppModule } from "./app.module";
import { PREFIX } from "./paths";

function configure(app: INestApplication) {
  app.setGlobalPrefix(PREFIX, {
    exclude: ["status", { path: "status/disk", method: RequestMethod.GET }],
  });
  app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" });
}

export async function create() {
  const app = await NestFactory.create(AppModule, { logger: false });
  configure(app);
  return app;
}
