def draw() -> None:
    raise NotImplementedError
