"""Every formant method, and Praat's tracks as an imported one, against the hand-edited vowels, through `compare`.

Usage: compare_vowels.py SPEECH [REPORT.html]. Only the talkers that the bands were not calibrated on are used.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
from common import scratch_folder

sys.path.append(str(Path(__file__).parents[2] / "resources"))
from phonbench.api.comparing import comparison
from phonbench.api.importing import import_results
from phonbench.formats.tables import read_table
from phonbench.report.error_sheets import bands_sheet, sides_sheet
from training.calibration import is_calibrated_on

TRACK = """Read from file: "{0}.flac"
To Formant (burg): 0.005, 5, {1}, 0.025, 50
Save as short text file: "../praat/{0}.Formant"
"""

with scratch_folder() as scratch:
    vowels, study, file = Path(sys.argv[1]) / "vowels", scratch / "vowels", pl.col("file")
    reference = read_table(vowels / "formants.csv")
    names = [name for name in reference["file"].unique().sort() if not is_calibrated_on(name)]
    for folder in (study, scratch / "praat"):
        folder.mkdir()
    for name in names:
        shutil.copyfile(vowels / name, study / name)
    labels = {"speaker": file.str.slice(0, 3), "context": file.str.slice(3, 2)}
    reference.filter(file.is_in(names)).with_columns(**labels).write_csv(study / "reference.csv")
    (study / "track.praat").write_text(
        "".join(TRACK.format(name[:-5], 5000 if name[0] == "m" else 5500) for name in names)
    )
    subprocess.run(["praat", "--run", study / "track.praat"], check=True)
    import_results(scratch / "praat", study, method="Praat")

    compared = comparison(study / "reference.csv", "learned", "hmm", "viterbi", "lpc", "Praat", study=study)
    result = compared.comparison
    figures = [result.figures(measure) for measure in result.measures()]
    print(f"{len(names)} words of {figures[0].sampling.speaker_count} talkers")
    print(sides_sheet(result, result.measures()).as_columns(), bands_sheet(figures).as_columns(), sep="\n\n")
    for path in sys.argv[2:]:
        compared.write(path)
