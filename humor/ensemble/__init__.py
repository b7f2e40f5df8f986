"""From members' raw outputs, through calibration, to the blend."""
