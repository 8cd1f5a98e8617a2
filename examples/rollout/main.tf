terraform {
  required_version = ">= 1.5"

  # Spelled in full, so that Terraform and OpenTofu use the same provider.
  required_providers {
    azurerm = {
      source  = "registry.terraform.io/hashicorp/azurerm"
      version = "~> 4.0"
    }
  }
}

provider "azurerm" {
  features {}
}

variable "resource_group_name" {
  description = "An existing resource group to deploy into."
  type        = string
}

variable "name" {
  description = "The start of each region's DNS name, which must be unique in its Azure region."
  type        = string
  default     = "shop"
}

variable "image" {
  description = "The release to run. A new image replaces the container group."
  type        = string
  default     = "nginx:1.27"
}

module "region" {
  source   = "./region"
  for_each = { canary = "swedencentral", east = "eastus", west = "westus3" }

  name                = "${var.name}-${each.key}"
  location            = each.value
  resource_group_name = var.resource_group_name
  image               = var.image
}

output "urls" {
  value = { for key, region in module.region : key => region.url }
}
