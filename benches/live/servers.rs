//! The two proxies, each a process that ends when it is dropped.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::json;

use crate::client::KEY;
use crate::{HEDGEROW, Result};

/// What LiteLLM would otherwise download as it starts.
const BUNDLED: [&str; 5] = [
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
];

pub(crate) struct Server {
    process: Child,
    pub(crate) url: String,
}

impl Server {
    pub(crate) fn hedgerow(upstream: &str) -> Result<Server> {
        let (mut command, port) = (Command::new(HEDGEROW), free_port()?);
        command.args(["serve", "-p", "std.general", "--upstream", upstream]);
        command.args(["--listen", &format!("127.0.0.1:{port}")]).env_remove("HEDGEROW_SERVE_TOKEN");
        Server::start(command, port)
    }

    /// It only forwards: it has no guardrail, database or callback. It has one worker, as by default.
    pub(crate) fn litellm(upstream: &str) -> Result<Server> {
        let parameters =
            json!({"model": "openai/m", "api_base": format!("{upstream}/v1"), "api_key": KEY});
        let config = tempfile::Builder::new().suffix(".yaml").tempfile()?;
        let models = json!({"model_list": [{"model_name": "m", "litellm_params": parameters}]});
        fs::write(&config, models.to_string())?;
        let (mut command, port) =
            (Command::new(env::var_os("LITELLM").unwrap_or("litellm".into())), free_port()?);
        command
            .args(["--host", "127.0.0.1", "--port", &port.to_string(), "--config"])
            .arg(config.path());
        command.envs(BUNDLED.map(|name| (format!("LITELLM_LOCAL_{name}"), "True")));
        command.env("LITELLM_MASTER_KEY", KEY).env("LITELLM_LOG", "ERROR");
        Server::start(command, port)
    }

    fn start(mut command: Command, port: u16) -> Result<Server> {
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let process = process.map_err(|error| format!("{:?}: {error}", command.get_program()))?;
        let mut server = Server { process, url: format!("http://127.0.0.1:{port}") };
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            if let Some(status) = server.process.try_wait()? {
                return Err(format!("{command:?}: {status}").into());
            }
            thread::sleep(Duration::from_millis(50));
        }
        Ok(server)
    }

    /// Its peak resident size, which Linux alone tells.
    pub(crate) fn megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        Ok(peak.ok_or("there is no VmHWM")?.trim().parse::<f64>()? * 1024.0 / 1e6)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}
