"""One ordinary camera to a fingertip's points: the hand model, the tracker and the signer's plane."""
