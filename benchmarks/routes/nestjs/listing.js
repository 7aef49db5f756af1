async function list() {
  const app = await require("./built/main").create();
  await app.init();
  for (const { route } of app.getHttpAdapter().getInstance().router.stack) {
    const methods = Object.keys(route?.methods ?? {});
    for (const method of methods.length > 20 ? ["any"] : methods) {
      console.log(method.toUpperCase(), route.path);
    }
  }
}
list();
