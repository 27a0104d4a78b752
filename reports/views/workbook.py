"""The report as XLSX."""

from django.http import FileResponse, HttpRequest
from django.utils.translation import gettext as _

from catalog.downloads import xlsx_download
from reports.frame import Frame, report_page
from reports.workbook import sheets_of


@report_page
def workbook(request: HttpRequest, frame: Frame) -> FileResponse:
    revision = _("Revision %(number)s") % {"number": frame.revision.number}
    return xlsx_download(f"{frame.run.name} ({revision})", sheets_of(frame))
