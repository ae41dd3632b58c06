import airsig_sdk
from airsig_sdk.cli.options import Json, SignatureFile, UserBeforeFiles
from airsig_sdk.cli.output import report_decision
from airsig_sdk.cli.session import attempt, with_sdk


@with_sdk
def verify(
    sdk: "airsig_sdk.AirSig", user: UserBeforeFiles, file: SignatureFile = None, as_json: Json = False
) -> None:
    """Check that a signature is this user's."""
    report_decision(sdk.verify(attempt(sdk, file, user)), as_json=as_json)
