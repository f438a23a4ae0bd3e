import * as Schema from "effect/Schema"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { withContext } from "../../tools/agents/runs.ts"
import readSkill from "../../tools/skills/read_skill.ts"
import skillManage from "../../tools/skills/skill_manage.ts"
import readResource from "../../tools/skills/skill_read_resource.ts"
import { parameters } from "./parameters.ts"

const Words = Schema.optional(Schema.String)

export const skill_load = Tool.view(readSkill, {
  name: "skill_load",
  input: parameters({ Name: Text, Task: Words, Context: Words, Arguments: Schema.optional(Schema.Unknown) }),
  to: ({ Name, Task, Context }) => ({ name: Name, task: Task?.trim() ? withContext(Task, Context) : undefined }),
})

export const skill_read_resource = Tool.view(readResource, {
  name: "skill_read_resource",
  input: parameters({ SkillName: Text, ResourcePath: Text }),
  to: ({ SkillName, ResourcePath }) => ({ name: SkillName, path: ResourcePath }),
})

export const skill_manage = Tool.view(skillManage, {
  name: "skill_manage",
  loaded: "deferred",
  input: parameters({
    Action: skillManage.input.fields.action,
    Name: Text,
    Content: Words,
    FilePath: Words,
    FileContent: Words,
    OldString: Words,
    NewString: Words,
    ReplaceAll: Schema.optional(Schema.Boolean),
  }),
  to: (input) => ({
    action: input.Action,
    name: input.Name,
    content: input.FileContent ?? input.Content,
    file_path: input.FilePath,
    old_string: input.OldString,
    new_string: input.NewString,
    replace_all: input.ReplaceAll,
  }),
})
