"""Why a plan is what it is: the memo's identities and counts, break-even points, differences."""
