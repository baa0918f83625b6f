//! The module registry protocol.

use std::time::Duration;

use serde_json::Value;
use tfsettle_engine::version::{Constraint, Version};
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::{Host, Url};

use super::Fault;

pub struct Client(Agent);

/// One package of one registry.
pub struct Package {
    url: Url,
    token: Option<String>,
    versions: Vec<String>,
}

impl Client {
    pub fn new() -> Client {
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
        let timeouts = Agent::config_builder()
            .timeout_connect(Some(Duration::from_secs(15)))
            .timeout_global(Some(Duration::from_secs(300)));
        Client(timeouts.tls_config(tls).user_agent(concat!("tfsettle/", env!("CARGO_PKG_VERSION"))).build().new_agent())
    }

    /// The token is not passed on in a redirect.
    pub fn get(&self, url: &Url, token: Option<&str>) -> Result<Response<Body>, Fault> {
        let mut request = self.0.get(url.as_str());
        if is_loopback(url) {
            request = request.config().proxy(None).build();
        }
        if let Some(token) = token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        request.call().map_err(|error| match error {
            ureq::Error::StatusCode(status @ (401 | 403)) => {
                format!("the server answered {status}; a registry takes its token from TF_TOKEN_<host>").into()
            }
            other => other.into(),
        })
    }

    fn json(&self, url: &Url, token: Option<&str>) -> Result<Value, Fault> {
        Ok(serde_json::from_str(&self.get(url, token)?.body_mut().read_to_string()?)?)
    }

    pub fn package(&self, host: &str, name: &str) -> Result<Package, Fault> {
        let token = token(host);
        let mut discovery = Url::parse(&format!("https://{host}/.well-known/terraform.json"))?;
        let mut services = self.json(&discovery, token.as_deref());
        // A registry on this machine may have no certificate.
        if services.is_err() && is_loopback(&discovery) && discovery.set_scheme("http").is_ok() {
            services = self.json(&discovery, token.as_deref());
        }
        let base = services?["modules.v1"]
            .as_str()
            .ok_or("that host is not a module registry")?
            .trim_end_matches('/')
            .to_owned();
        let url = discovery.join(&format!("{base}/{name}/"))?;
        let token = token.filter(|_| url.scheme() == "https" || is_loopback(&url));
        let listing = self.json(&url.join("versions")?, token.as_deref())?;
        let listed = listing["modules"][0]["versions"].as_array().into_iter().flatten();
        Ok(Package {
            url,
            token,
            versions: listed.filter_map(|one| one["version"].as_str().map(str::to_owned)).collect(),
        })
    }

    /// The source address that the registry gives for one version.
    pub fn location(&self, package: &Package, version: &str) -> Result<String, Fault> {
        let url = package.url.join(&format!("{version}/download"))?;
        let mut response = self.get(&url, package.token.as_deref())?;
        let location = match response.headers().get("X-Terraform-Get") {
            Some(header) => header.to_str()?.to_owned(),
            None => {
                let body: Value = serde_json::from_str(&response.body_mut().read_to_string()?)?;
                body["location"].as_str().ok_or("the registry gave no location")?.to_owned()
            }
        };
        let is_relative = ["/", "./", "../"].iter().any(|start| location.starts_with(start));
        Ok(if is_relative { url.join(&location)?.into() } else { location })
    }
}

impl Package {
    /// A pre-release is taken only when it is asked for by name.
    pub fn newest(&self, constraint: &str) -> Result<(Version, &str), Fault> {
        let allowed: Constraint = constraint.parse()?;
        let is_plain = |text: &&String| text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c));
        let offered =
            self.versions.iter().filter(is_plain).filter(|text| text.contains('-') == constraint.contains('-'));
        let offered = offered.filter(|text| !text.contains('-') || constraint.contains(text.as_str()));
        let parsed = offered.filter_map(|text| Some((text.parse().ok()?, text.as_str())));
        Ok(parsed
            .filter(|(version, _)| allowed.allows(*version))
            .max()
            .ok_or_else(|| format!("no version matches `{constraint}`"))?)
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// In the variable's name a dot is `_`, and a hyphen may be `__`. A name without a port serves every port.
fn token(host: &str) -> Option<String> {
    let for_host = |wanted: &str| {
        std::env::vars_os().find_map(|(name, value)| {
            let named = name.to_str()?.strip_prefix("TF_TOKEN_")?.replace("__", "-").replace(['_', ':'], ".");
            named.eq_ignore_ascii_case(&wanted.replace(':', ".")).then(|| value.into_string().ok())?
        })
    };
    for_host(host).or_else(|| for_host(host.split(':').next()?))
}
