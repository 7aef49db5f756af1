from http import HTTPMethod

import fastapi

router = fastapi.APIRouter(prefix="/boats")
crew = fastapi.APIRouter()
ONE = "/{hull}"


@router.get("")
def listed(): ...


@router.put(ONE)
@router.patch(path=ONE)
async def change(hull: str): ...


@router.api_route(ONE + "/papers/{name:path}", methods={"GET", HTTPMethod.POST})
def papers(hull: str, name: str): ...


@crew.delete("/{member}", include_in_schema=False)
def dismiss(hull: str, member: int): ...


router.include_router(crew, prefix=f"{ONE}/crew")
