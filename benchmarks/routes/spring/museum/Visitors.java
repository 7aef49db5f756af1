package museum;

import static org.springframework.web.bind.annotation.RequestMethod.POST;
import static org.springframework.web.bind.annotation.RequestMethod.PUT;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.core.annotation.AliasFor;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;

@Retention(RetentionPolicy.RUNTIME)
@RestController
@RequestMapping(Paths.CURRENT)
@interface Versioned {}

@Retention(RetentionPolicy.RUNTIME)
@RequestMapping(method = POST)
@interface Command {
    @AliasFor(annotation = RequestMapping.class, attribute = "path")
    String[] value();
}

@RequestMapping("loans")
interface LoanDesk {
    @RequestMapping(value = "due", method = {POST, PUT}) void due();
    @GetMapping("{museum}") default void to() {}
}

@RestController
class Loans implements LoanDesk {
    public void due() {}
}

@Versioned
class Tickets {
    @Command("tickets") void sell() {}

    @Controller
    @RequestMapping(path = "/refunds", method = RequestMethod.GET)
    static class Refunds {
        @RequestMapping void list() {}
        @RequestMapping(value = "/new", method = POST) void add() {}
    }
}

@org.springframework.stereotype.Controller
class Lobby {
    @RequestMapping("/") void enter() {}
    @org.springframework.web.bind.annotation.PutMapping("coats") void leave() {}
}

@Controller
@RequestMapping("/guide/*")
class Guide {
    @GetMapping("rooms") void rooms() {}
}
