exports.ok = (request, response) => response.end();
exports.signedIn = (request, response, next) => next();
exports.caught = (handler) => (...given) => Promise.resolve(handler(...given)).catch(given[2]);
