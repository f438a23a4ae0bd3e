// Requests in plain words with the tools that would serve, written and labelled by a model.
const cases = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => {
      const [request = "", tools = ""] = line.split(" => ")
      return { request, tools: tools.split(" ") }
    })

/** Ranking was tuned on these. */
export const tuning = cases(`
remind me to call the dentist tomorrow at nine => cron_add
which recurring jobs do I have => cron_list
stop the nightly report job => cron_remove cron_update
did last night's scheduled task succeed => cron_runs
will it rain in Lisbon this weekend => weather
what is 17.5 percent of 2340 => calculator
look up the latest news about the election online => web_search_tool
POST this JSON to our REST endpoint => http_request
save that PDF from the server to disk => file_download
take a picture of my screen => screenshot
how many pixels wide is this png => image_info
draw a logo of a crab => image_gen
send a push notification to my phone => pushover
open a ticket in Jira => jira
add a page to our Notion database => notion
publish an update on LinkedIn => linkedin
what's on my Outlook calendar => microsoft365
list the files in my Google Drive => google_workspace
find the invoice mail from last week in my inbox => email_search
have a helper research this in the background => spawn_subagent delegate
is the child agent finished yet => check_agent_run
switch to a cheaper model => model_switch
route coding questions to another LLM => model_routing_config
use our corporate proxy for outgoing traffic => proxy_config
what did we talk about in an earlier conversation => sessions_history sessions_list
keep a checklist of the steps for this job => TodoWrite
wipe everything you remember about this project => memory_purge
dump all memories to JSON => memory_export
correct a fact that you saved => memory_update
record how these two concepts relate => knowledge
make a backup before the upgrade => backup
how much disk space is the agent's data using => data_management
run the incident runbook => sop_execute security_ops
what standard procedures are defined => sop_list
is the dev server still running => check_background_job
show what's in this directory => file_list
move to the other repo => set_working_directory
trigger the agent when GitHub pushes an event => set_webhook
fill in the login form on this website and click submit => browser
ask the user which option they prefer => ask_user
let the team vote on a lunch spot => poll
put a thumbs up on that message => reaction
merge the pull request => git_forge
render a chart in HTML for me to look at => canvas
review our Terraform for misconfigurations => cloud_ops
triage these Trivy scan results => security_ops
write a weekly status report from the git history => project_intel report_template
hand this refactoring to Codex => codex_cli
read the registers of the microcontroller => hardware_memory_read
send this file to the user in chat => attach_file deliver_file
`)

/** These were kept aside while tuning. */
export const keptAside = cases(`
every weekday at 7:30 summarise my feeds => cron_add
change the time of my morning digest schedule => cron_update
fire that cron job right now => cron_run
delete the reminder about the gym => cron_remove
how hot is it in Cairo today => weather
square root of 1764 times three => calculator
search the internet for reviews of this laptop => web_search_tool
call an API with a bearer token and a PUT body => http_request
upload the report to the file server => file_upload file_upload_bundle
capture the current window as an image => screenshot
get the dimensions and format of a photo => image_info
generate an illustration for the blog post => image_gen
comment on issue PROJ-142 => jira git_forge
query a Notion page => notion
share a file on OneDrive => microsoft365
create an event in Google Calendar => google_workspace
read the full text of that email => email_read
split this work across three agents in parallel => delegate spawn_subagent
cancel the subagent that I started => check_agent_run
message another agent on this machine => send_message_to_peer
send a task to a remote agent over A2A => a2a_send
which model am I using => model_switch
get a one-off JSON answer from a language model => llm_task
list my recent sessions => sessions_list
post a note into another conversation => sessions_send
update the todo list => TodoWrite
fetch a stored memory by its key => memory_get
search the knowledge graph for experts on Kafka => knowledge
restore yesterday's snapshot => backup
preview what the retention policy would remove => data_management
approve the waiting step of the procedure => sop_approve
how far along is the onboarding SOP => sop_status
kill the background build => check_background_job
load the instructions of a skill => read_skill
write a new skill from what we just did => skill_manage
list the resources that an MCP server offers => mcp_resources
chain several tool calls together => execute_pipeline
remove the Stripe webhook => delete_webhook
open this link in my own browser => browser_open
read a page with lynx => text_browser
page a human, this is urgent => escalate_to_human
create a new room and invite people => channel_room
post an announcement in the Slack channel => send_channel_message send_via
search old Discord messages => discord_search
which architecture pattern fits an event driven workload => cloud_patterns
where is our AWS bill going => cloud_ops
fill the sprint review template in German => report_template
let Claude Code fix the failing tests => claude_code claude_code_runner
move the mouse and click on the desktop => computer_use
check this payment credential's constraints => vi_verify
`)
