"""Fit the threshold to your own sensor and users, and check it on people whom the fit did not see.

    python examples/calibrate_on_your_recordings.py FOLDER

FOLDER needs at least 20 writers whom the model was not trained on. The fit goes to calibration.json.
"""

import sys

from airsig_sdk import AirSigError
from airsig_sdk.evaluation import Dataset, Protocol, calibrate, evaluate

if len(sys.argv) != 2:
    sys.exit(__doc__)
try:
    data = Dataset.read(sys.argv[1])
    fitting, checking = (Dataset(data.name, data.writers[half::2]) for half in (0, 1))
    fitted = calibrate(fitting)
except AirSigError as error:
    sys.exit(f"error: {error}")
fitted.calibration.write("calibration.json")  # then AirSig(calibration="calibration.json")
print(fitted)

for name, calibration in (("Shipped", None), ("Yours", "calibration.json")):
    figures = evaluate(checking, Protocol(references=[3]), calibration=calibration).figures[3]
    print(f"{name}: genuine rejected {figures.fnmr}, strangers accepted {figures.random.fmr}")
    if figures.skilled:
        print(f"  forgeries accepted {figures.skilled.fmr}")
