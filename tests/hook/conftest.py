from tests.governor.scene import clone, folder, live, widgets

__all__ = ["clone", "folder", "live", "widgets"]
