"""Symfony's routes and tests, and Doctrine's entities."""

import pytest

from insight.knowledge.queries import Codebase
from support.building import build_repo

FILES = {
    "config/routes.yaml": r"""
        controllers:
            resource: { path: ../src/Controller/, namespace: App\Controller }
        admin:
            resource: ../src/Controller/Admin/
            prefix: /admin
        more:
            resource: routes/more.yaml
            prefix: /more
    """,
    "config/routes/more.yaml": r"""
        about:
            path: /about
            controller: App\Controller\Boats::about
            methods: GET|POST
    """,
    "src/Controller/Boats.php": r"""<?php namespace App\Controller;
        use Symfony\Component\{HttpFoundation\Request, Routing\Attribute\Route};
        use Symfony\Component\Security\Http\Attribute\IsGranted;
        #[Route('/boats', name: 'boat_')]
        class Boats extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
            #[Route('/{id<\d+>}', name: 'show', methods: [Request::METHOD_GET])]
            function show(\App\Hulls $hulls) { $hulls->find(1); }
            #[Route(path: ['en' => '/new', 'nl' => '/nieuw'], methods: 'POST'), IsGranted('CREW')]
            function add(\Doctrine\ORM\EntityManagerInterface $manager) {
                $manager->persist(new \App\BoatHull);
                return $this->redirectToRoute('boat_show');
            }
            function about(\PDO $db) { $db->prepare('SELECT a FROM ports'); }
        }
    """,
    "src/Controller/Admin/Home.php": r"""<?php
        use Symfony\Component\Routing\Annotation\Route;
        #[Route('/home')]
        class Home { function __invoke() {} }
        class Old {
            /** @Route("/old", name="old", methods={"PUT"}) */
            function edit() {}
        }
    """,
    "src/Other.php": "<?php class Other { #[Route('/no')] function no() {} }",
    "src/BoatHull.php": r"""<?php namespace App;
        use Doctrine\ORM\Mapping as ORM;
        #[ORM\Entity] class BoatHull {}
        #[ORM\Entity, ORM\Table(name: '`crew`')] class Person {}
        class Hulls extends \Doctrine\Bundle\DoctrineBundle\Repository\ServiceEntityRepository {
            function __construct($registry) { parent::__construct($registry, BoatHull::class); }
        }
    """,
    "tests/BoatTest.php": r"""<?php
        class BoatTest extends Symfony\Bundle\FrameworkBundle\Test\WebTestCase {
            function testShow() { $client = static::createClient(); $client->request('GET', '/boats/1'); }
        }
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("symfony"), FILES)


def test_routes_come_from_attributes_comments_and_yaml(graph):
    assert graph.routes == {
        r"GET /boats/{id<\d+>}": "Boats.show",
        "POST /boats/new": "Boats.add",
        "POST /boats/nieuw": "Boats.add",
        "ANY /admin/home": "Home.__invoke",
        "PUT /admin/old": "Old.edit",
        "GET /more/about": "Boats.about",
        "POST /more/about": "Boats.about",
    }
    assert Codebase.open(graph.root).routes("nieuw").results[0].guards == ["IsGranted(CREW)"]


def test_tests_and_names_reach_routes(graph):
    callers = {source for source, target in graph.links("calls") if target in graph.routes}
    assert callers == {"BoatTest.testShow", "Boats.add"}


def test_entities_have_tables_that_code_uses(graph):
    assert graph.links("defines_schema") == {("BoatHull", "boat_hull"), ("Person", "crew")}
    assert graph.links("writes_to") == {("Boats.add", "boat_hull")}
    assert graph.links("reads_from") == {("Boats.show", "boat_hull"), ("Boats.about", "ports")}
