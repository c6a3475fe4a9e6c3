//! Access tokens for one account, and what to tell the user when there is none to be had.

use std::sync::Arc;

use gatehouse_base::{Category, Exit, Failure, Secret, lock};
use gatehouse_google::{Method, Scopes, scopes};
use jiff::Timestamp;

use crate::cache::{Access, Minted, TokenCache};
use crate::delegation::ServiceTokens;
use crate::issuer::{Issuer, advise};
use crate::service_account::ServiceIdentity;
use crate::user::{Stored, Supplied};

pub enum Source {
    /// With the account that the operator says it belongs to.
    Direct(Secret, Option<String>),
    Stored(Arc<Stored>),
    Supplied(Arc<Supplied>),
    Service(Arc<ServiceIdentity>),
}

pub struct Credentials {
    pub source: Source,
    /// The scopes of the tools on offer.
    pub needed: Scopes,
    /// The tool with which the user can sign in from the chat, if one can be offered.
    pub sign_in_tool: Option<&'static str>,
    pub issuer: Issuer,
    cache: TokenCache,
    of_service: ServiceTokens,
}

impl Source {
    /// The account, if the credentials prove it. A label does not, so it selects no policy.
    pub fn proven_address(&self) -> Option<String> {
        match self {
            Self::Direct(..) => None,
            Self::Stored(stored) => stored.address(),
            Self::Supplied(supplied) => supplied.email.clone(),
            Self::Service(service) => match &**service {
                ServiceIdentity::Key(key) => Some(key.acts_as().to_owned()),
                ServiceIdentity::DefaultKey(_) | ServiceIdentity::Metadata(_) => None,
            },
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Direct(..) => "access_token",
            Self::Supplied(supplied) if supplied.from_gcloud => "adc",
            Self::Stored(_) | Self::Supplied(_) => "oauth",
            Self::Service(service) if matches!(**service, ServiceIdentity::Key(_)) => "service_account",
            Self::Service(_) => "adc",
        }
    }
}

impl Credentials {
    pub fn new(source: Source, needed: Scopes, issuer: Issuer) -> Self {
        Self {
            source,
            needed,
            sign_in_tool: None,
            issuer,
            cache: TokenCache::default(),
            of_service: ServiceTokens::default(),
        }
    }

    /// The account's address, if it is known without asking Google.
    pub fn address(&self) -> Option<String> {
        let address = match &self.source {
            Source::Direct(_, label) => label.clone(),
            source => source.proven_address(),
        };
        address.filter(|address| address.contains('@'))
    }

    /// Brings what the other methods say up to date with a sign-in or sign-out by another process.
    pub async fn reload(&self) {
        if let Source::Stored(stored) = &self.source {
            // A store that cannot be read is reported when a token is needed.
            _ = stored.reload().await;
        }
    }

    /// What budgets and approvals are kept under. Accounts whose address is unknown share one.
    pub fn key(&self) -> String {
        self.address().unwrap_or_default().to_lowercase()
    }

    pub fn granted_scopes(&self) -> Option<Vec<String>> {
        self.granted().map(Vec::from_iter)
    }

    /// What Google said at the last refresh, or else at sign-in.
    pub fn granted(&self) -> Option<Scopes> {
        let (serial, recorded) = self.recorded()?;
        self.cache.peek(&serial).and_then(|minted| minted.ok()?.scopes.clone()).or(recorded)
    }

    /// Whether a user's grant is missing, or Google refused it when last asked.
    pub fn is_signed_out(&self) -> bool {
        let refused = |minted: Minted| minted.is_err_and(|failure| failure.category == Category::AuthInvalid);
        match self.recorded() {
            Some((serial, _)) => self.cache.peek(&serial).is_some_and(refused),
            None => matches!(self.source, Source::Stored(_)),
        }
    }

    /// The serial and scopes of a user's grant.
    fn recorded(&self) -> Option<(String, Option<Scopes>)> {
        match &self.source {
            Source::Stored(stored) => stored.known_entry().map(|entry| (entry.serial, entry.scopes)),
            Source::Supplied(supplied) => Some((lock(&supplied.serial).clone(), supplied.scopes.clone())),
            Source::Direct(..) | Source::Service(_) => None,
        }
    }

    /// Something that no other Google identity can have. A label or a token file's word for it is not enough.
    pub async fn identity(&self) -> Result<Secret, Failure> {
        match (&self.source, self.source.proven_address()) {
            (Source::Supplied(supplied), _) => Ok(lock(&supplied.grant).refresh_token.clone()),
            (_, Some(address)) => Ok(format!("{} {address}", self.source.kind()).into()),
            (_, None) => Ok(self.access(None).await?.token.clone()),
        }
    }

    /// The project to bill when the operator has named none.
    pub fn quota_project(&self) -> Option<&String> {
        let Source::Supplied(supplied) = &self.source else { return None };
        supplied.quota_project.as_ref()
    }

    /// A token with which to call `method`. If a scope is missing, the advice also covers `others`.
    pub async fn token(&self, method: &Method, others: &[&'static Method]) -> Result<Secret, Failure> {
        let access = self.access(Some(method)).await?;
        match &access.scopes {
            Some(granted) if !scopes::permits(granted, method) => {
                let missing = scopes::missing(granted, others.iter().copied().chain([method]));
                let message =
                    format!("{} is missing required scope {}", self.who(), scopes::joined(&missing, " "));
                Err(self.with_remedy(Failure::new(Exit::AuthRequired, message), &missing))
            }
            _ => Ok(access.token.clone()),
        }
    }

    pub async fn access(&self, method: Option<&Method>) -> Minted {
        let now = Timestamp::now();
        let issuer = || self.issuer.clone();
        let minted = match &self.source {
            Source::Direct(token, _) => return Ok(Access::unchanging(token.clone())),
            Source::Stored(stored) => {
                let Some(entry) = stored.reload().await? else {
                    return Err(self.signed_out(stored, method).await);
                };
                let serial = entry.serial.clone();
                self.cache.get(&serial, now, || stored.clone().renew(issuer(), entry)).await
            }
            Source::Supplied(supplied) => {
                let serial = lock(&supplied.serial).clone();
                self.cache.get(&serial, now, || supplied.clone().renew(issuer())).await
            }
            Source::Service(service) => {
                return self.of_service.get(service, &self.issuer, &self.needed, method).await;
            }
        };
        minted.map_err(|failure| self.explain_refusal(failure))
    }

    /// Forgets a token that Google has rejected, and says whether another can be had.
    pub fn discard(&self, rejected: &Secret) -> bool {
        self.cache.discard(rejected);
        self.of_service.discard(rejected);
        !matches!(self.source, Source::Direct(..))
    }

    /// Adds the next step to Google's final 401.
    pub fn explain_rejection(&self, mut failure: Failure) -> Failure {
        if matches!(self.source, Source::Direct(..)) {
            return failure
                .with_hint("The access token has expired or is invalid. Start the server with a fresh one.");
        }
        failure.hint = None;
        self.with_remedy(failure, &Scopes::new())
    }

    /// Adds the next step to Google's complaint that the token's scopes do not cover `method`.
    pub fn explain_scope(&self, failure: Failure, method: &Method) -> Failure {
        let failure = failure.with_hint(format!("The grant is missing required scope {}.", method.scope));
        self.with_remedy(failure, &[method.scope.to_owned()].into())
    }

    fn explain_refusal(&self, mut failure: Failure) -> Failure {
        if failure.category != Category::AuthInvalid {
            return failure;
        }
        if failure.upstream_reason.as_deref() == Some("invalid_grant") {
            failure.message = format!("refresh token expired or revoked for {}", self.who());
            failure = failure.with_hint(
                "Google ends a grant after 7 days while its app is in Testing; publish the app at \
                 https://console.cloud.google.com/auth/audience to prevent that.",
            );
        }
        self.with_remedy(failure, &Scopes::new())
    }

    async fn signed_out(&self, stored: &Stored, method: Option<&Method>) -> Failure {
        let service = method.map_or("Google", Method::service);
        let failure = match stored.pinned.get() {
            Some(account) => Failure::new(Exit::AuthRequired, format!("No auth for {service} {account}")),
            None if stored.setup.store.load_index().await.is_ok_and(|index| !index.accounts.is_empty()) => {
                return Failure::usage(
                    "missing --account: several accounts are signed in and none is the default",
                )
                .with_hint("Run `gatehouse auth default EMAIL`, or start the server with --account.");
            }
            None => Failure::new(Exit::AuthRequired, format!("No auth for {service}")),
        };
        self.with_remedy(failure, &self.needed)
    }

    /// Says how to get a grant that also has `scopes`.
    pub fn with_remedy(&self, mut failure: Failure, scopes: &Scopes) -> Failure {
        let remedy = match &self.source {
            Source::Direct(..) => "Start the server with a token that has it.".into(),
            Source::Stored(stored) => {
                let command = stored.setup.login_command(self.address().as_deref(), scopes);
                // Sign-in from the chat asks for what the policy needs and no more.
                let tool = self.sign_in_tool.filter(|_| scopes.is_subset(&self.needed));
                let or_tool = tool.map(|tool| format!(", or call {tool}")).unwrap_or_default();
                format!("Sign in with `{command}`{or_tool}.")
            }
            Source::Supplied(supplied) => {
                failure.reconnect_url.clone_from(&supplied.reconnect_url);
                supplied.remedy.clone()
            }
            Source::Service(_) => {
                "Check that the service account is enabled and may use these scopes.".into()
            }
        };
        advise(failure, &remedy)
    }

    fn who(&self) -> String {
        self.address().unwrap_or("this account".into())
    }
}
