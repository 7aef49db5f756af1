package museum;

final class Paths {
    static final int VERSION = 2;
    static final String API = "/api";
    static final String CURRENT = API + "/v" + VERSION;

    interface Parts {
        String ID = "{id:[0-9]+}";
    }
}
