"""Who may read and who may write at each route. A new route needs its name here."""

import re
from typing import NamedTuple

TABLE = """
# read     write      routes
anyone     nobody     health admin:login
anyone     anyone     login set_language
users      users      password_change
nobody     users      logout

# Reports and results
readers    nobody     reports:{dashboard,index,summary,group,cases,usage}
readers    nobody     reports:{run_detail,criteria_detail,revisions}
readers    nobody     reports:{state,analysis_state,trend,workbook}
readers    nobody     runs:{results,export,task,export_task}
readers    nobody     usage:{rows,export}
readers    readers    usage:progress reports:metric
nobody     readers    reports:retry
nobody     reviewers  reports:{analysis_retry,mark,sign_off}

# Prices and token paths. The forms of versions and models give each role its own fields.
pricing    pricing    usage:settings
nobody     pricing    usage:try_settings
staff      staff      admin:catalog_{version,evaluationmodel}_change
nobody     staff      admin:catalog_{version,evaluationmodel}_test
nobody     staff      admin:catalog_version_read admin:logout

# The admin
staff      nobody     admin:{index,search,app_list,autocomplete,jsi18n,view_on_site}
staff      nobody     admin:{old_style_link,catch_all}
staff      nobody     admin:{password_change,password_change_done}
staff      nobody     admin:usage_ledger_{changelist,export}
staff      nobody     admin:runs_run_{changelist,add,change,history}
staff      nobody     admin:catalog_{application,version,evaluationmodel}_{changelist,history}
staff      nobody     admin:catalog_{criteria,subgroup,task,metric}_{changelist,history}
staff      nobody     admin:catalog_{benchmarkset,outputfile,worker,change}_{changelist,history}
staff      nobody     admin:catalog_{benchmarkset,outputfile,worker,change,criteria}_change
staff      nobody     admin:catalog_{benchmarkset,outputfile}_download
staff      nobody     admin:catalog_{benchmarkset,version}_sample
staff      nobody     admin:catalog_criteria_export
staff      nobody     admin:runs_quickevaluation_{changelist,history,template,result}
staff      operators  admin:catalog_{application,subgroup,task,metric,row}_change
staff      operators  admin:catalog_generation admin:runs_quickevaluation_change
operators  operators  admin:runs_run_{launch,delete}
operators  operators  admin:catalog_{application,version,evaluationmodel}_{add,delete}
operators  operators  admin:catalog_{criteria,subgroup,task,metric}_{add,delete}
operators  operators  admin:catalog_benchmarkset_{add,delete,upload,settings}
operators  operators  admin:catalog_{row,outputfile}_add admin:catalog_upload
operators  operators  admin:catalog_criteria_{import,rename}
operators  operators  admin:catalog_benchmarkset_generate
operators  operators  admin:runs_quickevaluation_{add,delete,settings}
nobody     operators  admin:runs_run_{stop,resume,retry,evaluate,rename}
nobody     operators  admin:catalog_criteria_{limit,default,duplicate,judges}
nobody     operators  admin:catalog_metric_limit admin:catalog_version_duplicate
nobody     operators  admin:runs_quickevaluation_control
staff      staff      admin:catalog_apitoken_changelist
nobody     staff      admin:catalog_apitoken_revoke
staff      operators  admin:runs_runschedule_edit
nobody     operators  admin:runs_runschedule_test
superuser  nobody     admin:auth_user_{changelist,history}
superuser  superuser  admin:auth_user_{add,change,password_change,delete}
nobody     nobody     admin:catalog_{worker,change}_{add,delete} admin:catalog_outputfile_delete

# The API
users      nobody     api:{reference,schema}
nobody     nobody     api:catch_all
readers    nobody     api:{watch,cases,download,result,report,comparison,usage,junit,markdown}
readers    operators  api:runs
staff      nobody     api:{applications,criteria_list,criteria,models}
staff      operators  api:{versions,benchmark_sets,rows}
operators  nobody     api:upload_state
nobody     operators  api:{load,upload_outputs,stop,resume,retry,set_cap}
"""
OPERATORS = {"superuser", "operator"}
STAFF = OPERATORS | {"pricing administrator"}
PEOPLE = {
    "nobody": set(),
    "superuser": {"superuser"},
    "pricing": {"superuser", "pricing administrator"},
    "operators": OPERATORS,
    "reviewers": OPERATORS | {"reviewer"},
    "staff": STAFF,
    "readers": STAFF | {"reviewer"},
    "users": STAFF | {"reviewer", "no role"},
    "anyone": STAFF | {"reviewer", "no role", "anonymous"},
}


class Rule(NamedTuple):
    read: set
    write: set


def _expanded(names):
    for name in names:
        if braces := re.search(r"\{(.*?)\}", name):
            yield from _expanded(name.replace(braces[0], part, 1) for part in braces[1].split(","))
        else:
            yield name


RULES = {
    name: Rule(PEOPLE[read], PEOPLE[write])
    for read, write, *names in map(str.split, re.findall(r"(?m)^\w.*", TABLE))
    for name in _expanded(names)
}


def rule_for(route):
    # Test has one name on the add and change pages, and only operators have the first.
    if re.search("/add/(test|read)/$", route.pattern):
        return Rule(read=set(), write=OPERATORS)
    return RULES.get(route.name)
