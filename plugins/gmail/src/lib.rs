//! The Gmail plugin.
//!
//! [`message`] turns Gmail's payload tree into headers, text and attachments. [`read`] shows those to the
//! caller and [`compose`] builds new mail. The other modules each hold the tools that they are named for.

mod api;
mod attachments;
mod compose;
mod existing;
mod filing;
mod filters;
mod label_change;
mod labels;
mod link;
mod message;
mod organise;
mod read;
mod settings;
mod undo;

gatehouse_sdk::plugin! {
    world: "gatehouse:gmail/plugin",
    wit: ["../../wit", "wit"],
    tools: gatehouse::gmail::tools {
        search(SearchArgs) => read::search::run,
        get_message(GetMessageArgs) => read::get::message,
        get_thread(GetThreadArgs) => read::get::thread,
        list_messages(ListMessagesArgs) => read::list::messages,
        search_threads(SearchThreadsArgs) => read::threads::search,
        download_attachment(DownloadAttachmentArgs) => attachments::download,
        save_attachment(SaveAttachmentArgs) => filing::run,
        get_profile() => settings::profile,
        list_drafts(ListDraftsArgs) => read::list::drafts,
        get_draft(GetDraftArgs) => read::get::draft,
        create_draft(CreateDraftArgs) => compose::merge::run,
        update_draft(UpdateDraftArgs) => compose::drafts::update,
        send_message(SendMessageArgs) => compose::send::message,
        forward_message(ForwardMessageArgs) => compose::send::forward,
        send_draft(DraftArgs) => compose::send::draft,
        delete_draft(DraftArgs) => compose::drafts::delete,
        list_labels(ListLabelsArgs) => labels::list,
        create_label(CreateLabelArgs) => labels::create,
        update_label(UpdateLabelArgs) => labels::update,
        delete_label(DeleteLabelArgs) => labels::delete,
        modify_messages(ModifyMessagesArgs) => organise::modify_messages,
        modify_thread(ModifyThreadArgs) => organise::modify_thread,
        mark_read(MessagesArgs) => organise::mark_read,
        mark_unread(MessagesArgs) => organise::mark_unread,
        archive_messages(MessagesArgs) => organise::archive,
        trash_messages(MessagesArgs) => organise::trash,
        restore_messages(MessagesArgs) => organise::restore,
        delete_messages(MessagesArgs) => organise::delete,
        list_filters(ListFiltersArgs) => filters::list,
        create_filter(CreateFilterArgs) => filters::create,
        create_forwarding_filter(CreateForwardingFilterArgs) => filters::create_forwarding,
        delete_filter(DeleteFilterArgs) => filters::delete,
        get_settings(GetSettingsArgs) => settings::get,
        set_vacation(SetVacationArgs) => settings::set_vacation,
        undo(UndoArgs) => undo::run,
    }
}

/// Property tests give the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
