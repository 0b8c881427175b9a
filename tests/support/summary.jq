# Counts single tests in meson's testlog.json, where each program's output is in the Test Anything Protocol (TAP).
#
# meson can read TAP itself, but takes a program that exits 0 without a word for skipped, asks for no plan (the
# line "1..N"), and does not see into the groups that Node indents.

def lines: .stdout | split("\n");

# A group's own result follows its indented plan, and is not a test.
def tests:
  lines as $lines
  | range($lines | length) as $i
  | select($i == 0 or ($lines[$i - 1] | test("^ +1\\.\\.[0-9]+$") | not))
  | $lines[$i]
  | capture("^ *(?<not>not )?ok [0-9]+ - (?<name>.*?)(:[0-9]+)?( # (SKIP|TODO) ?(?<reason>.*))?$")
  | {name, reason, verdict: (if .not then "failed" elif .reason then "skipped" else "passed" end)};

def has_kept_its_plan:
  (lines | map(select(test("^(not )?ok [0-9]+"))) | length) as $count
  | $count > 0 and any(lines[]; . == "1..\($count)");

# A program that went wrong outside its tests counts as one more that failed.
def results:
  [tests] as $tests
  | (if any($tests[]; .verdict == "failed") then null
     elif .result != "OK" and .result != "SKIP" then "\(.result), with exit status \(.returncode)"
     elif has_kept_its_plan | not then "it ended without a result for each test"
     else null end) as $trouble
  | {program: (.name | sub("^iflame:"; ""))}
    + ($tests[], if $trouble then {name: "the program", reason: $trouble, verdict: "failed"} else empty end);

def listed($verdict):
  map(select(.verdict == $verdict)) | group_by([.program, .name, .reason])[]
  | (if length > 1 then " (\(length) variants)" else "" end) as $variants
  | .[0] | "\($verdict): \(.program): \(.name)\($variants)\(if .reason then ": " + .reason else "" end)";

def counted($verdict): "\(map(select(.verdict == $verdict)) | length) \($verdict)";

if length > 0 then map(results) else [{program: "meson", name: "no test ran", verdict: "failed"}] end
| listed("skipped"), listed("failed"), ([counted("passed", "skipped", "failed")] | join(", "))
