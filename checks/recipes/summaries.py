"""Usage: summaries.py <output>. Has TensorFlow 2 write an event file with scalars among other summaries."""

import math
import shutil
import sys
import tempfile
from pathlib import Path

import tensorflow as tf

STEPS = 500


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        writer = tf.summary.create_file_writer(folder)
        with writer.as_default():
            for step in range(STEPS):
                tf.summary.scalar("loss", math.exp(-step / 100), step)
                tf.summary.scalar("train/accuracy", step / STEPS, step)
                if step % 50 == 0:
                    tf.summary.histogram("weights", [math.sin(step + each) for each in range(100)], step)
                    tf.summary.text("note", f"step {step}", step)
        writer.close()
        (events,) = Path(folder).iterdir()
        shutil.move(events, sys.argv[1])


if __name__ == "__main__":
    main()
