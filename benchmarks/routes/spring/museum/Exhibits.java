package museum;

import static museum.Paths.*;

import org.springframework.web.bind.annotation.*;

@RequestMapping("/exhibits")
abstract class Exhibits<T> {
    @GetMapping public T all() { return null; }
    @GetMapping(Parts.ID) public T one() { return null; }
    @DeleteMapping(Parts.ID) public void remove() {}
    @PostMapping("find") public void find(String name) {}
    @PostMapping("find/old") public void find(int year) {}
}

@RestController
@RequestMapping({API + "/paintings", "/pictures/"})
class Paintings extends Exhibits<String> {
    @Override @PostMapping(Parts.ID + "/burn") public void remove() {}
    @Override @PutMapping("search") public void find(String name) {}
    @PatchMapping(path = {"", "/frame/"}) void frame() {}
}

@RestController
class Statues extends Exhibits<Integer> {
    @Override public Integer one() { return 1; }
    @GetMapping("/**") private void rest() {}
}

class Storeroom {
    @GetMapping("/never") void hidden() {}
}
