module Forum
  class Engine < ::Rails::Engine
    isolate_namespace Forum
  end
end
