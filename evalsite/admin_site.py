from unfold.sites import UnfoldAdminSite


class EvalsiteAdminSite(UnfoldAdminSite):
    pass
