"""Writes the Ogg files beside it, with oggenc (Debian's vorbis-tools). Each channel is a sine at half of full scale."""
import subprocess
from pathlib import Path

import numpy as np

for name, rate, seconds, pitches in [("short", 22050, 0.25, [440, 880]), ("long", 8000, 11, [500]),
                                     ("surround", 22050, 0.25, [300, 500, 700, 900, 1100, 60])]:
    time = np.arange(int(rate * seconds))[:, None] / rate
    samples = (np.sin(2 * np.pi * time * pitches) * 16384).astype("<i2")
    subprocess.run(["oggenc", "--quiet", "--serial=1", "--raw", f"--raw-rate={rate}", f"--raw-chan={len(pitches)}",
                    "-o", Path(__file__).with_name(f"{name}.ogg"), "-"], input=samples.tobytes(), check=True)
