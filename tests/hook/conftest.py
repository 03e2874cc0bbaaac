from tests.governor.scene import clone, folder, live

__all__ = ["clone", "folder", "live"]
