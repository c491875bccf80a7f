"""From scores to verdicts that say how sure they are. An extension, not the papers' method."""

from playtrace.screening.detector import Detector
from playtrace.screening.verdicts import bot_episodes, screen
