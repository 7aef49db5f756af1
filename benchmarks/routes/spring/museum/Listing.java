package museum;

import java.util.Set;
import org.springframework.context.support.StaticApplicationContext;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

class Listing {
    public static void main(String[] arguments) {
        var context = new StaticApplicationContext();
        Class<?>[] beans = {
            Paintings.class, Statues.class, Loans.class, Tickets.class, Tickets.Refunds.class,
            Lobby.class, Guide.class, Storeroom.class,
        };
        for (Class<?> each : beans) context.registerSingleton(each.getName(), each);
        context.refresh();
        var mapping = new RequestMappingHandlerMapping();
        mapping.setApplicationContext(context);
        mapping.afterPropertiesSet();
        for (var route : mapping.getHandlerMethods().keySet()) {
            Set<?> verbs = route.getMethodsCondition().getMethods();
            for (Object verb : verbs.isEmpty() ? Set.of("ANY") : verbs)
                for (String path : route.getPatternsCondition().getPatterns())
                    System.out.println(verb + " " + path);
        }
    }
}
