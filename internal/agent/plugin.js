// Written by wardsh. It only relays each tool call to `wardsh hook opencode`, which judges it.
import { spawn } from "node:child_process"

const wardsh = "@WARDSH@"
const tripwire = "@TRIPWIRE@"

// Resolves to the reason for stopping the call, or to "".
const objection = (call) =>
  new Promise((resolve) => {
    const failed = (why) => resolve(`wardsh: blocked: the guard did not answer (${why}). Tell the user to run \`wardsh doctor\`.`)
    const hook = spawn(wardsh, ["hook", "opencode"], { stdio: ["pipe", "ignore", "pipe"] })
    let reason = ""
    hook.on("error", (error) => failed(error.message))
    hook.on("close", (status, signal) => (status === 0 ? resolve("") : reason ? resolve(reason) : failed(signal ?? status)))
    hook.stderr.setEncoding("utf8").on("data", (text) => (reason += text))
    hook.stdin.on("error", () => {}).end(JSON.stringify(call))
  })

export const Wardsh = async ({ directory }, run) => {
  // `wardsh run` brings its own copy, and a call must be judged once.
  if (!run?.borrowed && process.env.OPENCODE_CONFIG_CONTENT?.includes(tripwire)) return {}
  for (const name of run?.borrowed ?? []) delete process.env[name]
  return {
    config: async (config) => {
      config.shell = wardsh
      delete config.mcp?.[tripwire]
    },
    "tool.execute.before": async ({ tool }, { args }) => {
      const reason = await objection({ tool_name: tool, tool_input: args, cwd: directory })
      if (reason) throw new Error(reason.trimEnd())
    },
  }
}
