class Profile:
    pass


def profile() -> Profile:
    raise NotImplementedError


def suggest() -> str:
    raise NotImplementedError
