"""What notebook 07 needs around its analysis: the example's files, messages, and saving a run."""

from playtrace.own_logs.labels import in_log, people_and_bots
from playtrace.own_logs.messages import optional, reading, show_plain_text
from playtrace.own_logs.saving import save_run

#: The files that the notebook names as it is published. They drop out beside a log of the user's.
EXAMPLE_MOVES = "data/recordings/tuned-2026/server-log/*.moves.csv.gz"
EXAMPLE_ACTIONS = "data/recordings/*-20*/*.pcap.gz"
EXAMPLE_LABELS = "data/bot-labels.csv"
EXAMPLE = (EXAMPLE_MOVES, EXAMPLE_ACTIONS, EXAMPLE_LABELS)
